// Light and dark: the system's choice, until the button makes another.

export function attachTheme(button: HTMLElement): void {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const apply = (isDark: boolean): void => {
        document.documentElement.style.colorScheme = isDark ? "dark" : "light";
        button.ariaPressed = String(isDark);
    };
    apply(system.matches);
    system.onchange = () => apply(system.matches);
    button.onclick = () => apply(button.ariaPressed !== "true");
}
