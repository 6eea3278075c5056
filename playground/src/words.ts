// The words of a locked page, which is for the users of a language, in their own.

const SPANISH: Record<string, string> = {
    "Back": "Atrás",
    "Copied: ": "Copiado: ",
    "Copy this: ": "Copia esto: ",
    "Dark": "Oscuro",
    "Discard your edits to this program?": "¿Descartar tus cambios en este programa?",
    "Download": "Descargar",
    "Ended with status": "Terminó con el estado",
    "Failed": "Falló",
    "Input": "Programa",
    "Licences": "Licencias",
    "Line": "Línea",
    "Link": "Enlace",
    "No problems": "Sin problemas",
    "Out": "Salir",
    "Output": "Salida",
    "Over": "Saltar",
    "Reset": "Restablecer",
    "Running…": "Ejecutando…",
    "Save": "Guardar",
    "Step": "Paso",
    "Steps": "Pasos",
    "The end of the run": "El final de la ejecución",
    "The first": "Los primeros",
    "a link with this grammar and this input": "un enlace con este programa",
    "errors": "errores",
    "help": "ayuda",
    "in": "en",
    "step": "paso",
    "steps": "pasos",
    "warning": "aviso",
    "warnings": "avisos",
};

let words: Record<string, string> = {};

export const say = (english: string): string => words[english] ?? english;

/** Also translates what is on the page already. */
export function speak(locale: string | null): void {
    if (!locale?.toLowerCase().startsWith("es")) return;
    [words, document.documentElement.lang] = [SPANISH, "es"];
    for (const it of document.querySelectorAll("a, button, h2")) it.textContent = say(it.textContent);
}
