// Stands in for the modules `vscode` and `vscode-languageclient`, and lets a test act as the user.

import { basename } from "node:path";

type Listener<T> = (event: T) => unknown;
type Filter = { scheme?: string; language: string; pattern?: string };
export type Document = { uri: Uri; languageId: string };

export class EventEmitter<T> {
    private readonly listeners = new Set<Listener<T>>();
    readonly event = (listener: Listener<T>) => {
        this.listeners.add(listener);
        return { dispose: () => this.listeners.delete(listener) };
    };
    fire(event: T): Promise<unknown> {
        return Promise.all([...this.listeners].map((listener) => listener(event)));
    }
    dispose(): void {
        this.listeners.clear();
    }
}

export class Uri {
    readonly scheme = "file";
    constructor(readonly fsPath: string) {}
    static file(path: string): Uri {
        return new Uri(path);
    }
}

export class RelativePattern {}
export const IndentAction = { Indent: 1 };

const freshState = () => ({
    documents: [] as Document[],
    active: undefined as Document | undefined,
    isTrusted: true,
    settings: {} as Record<string, unknown>,
    messages: [] as string[],
    commands: new Map<string, () => unknown>(),
    configurations: new Map<string, { comments?: { lineComment?: string }; onEnterRules?: { beforeText: RegExp }[] }>(),
    servers: new Set<LanguageClient>(),
    adapters: new Map<string, { createDebugAdapterDescriptor(): Promise<DebugAdapterExecutable> }>(),
    launchers: new Map<string, { resolveDebugConfiguration(folder: undefined, given: object): object }>(),
});

export let state = freshState();
export function reset(): void {
    state = freshState();
}

export const events = {
    opened: new EventEmitter<Document>(),
    focused: new EventEmitter<void>(),
    trusted: new EventEmitter<void>(),
    configured: new EventEmitter<{ affectsConfiguration(section: string): boolean }>(),
    saved: new EventEmitter<Uri>(),
};

export const workspace = {
    get isTrusted() {
        return state.isTrusted;
    },
    get textDocuments() {
        return state.documents;
    },
    getWorkspaceFolder: () => undefined,
    getConfiguration: (section?: string) => ({ get: (key: string, fallback?: unknown) => state.settings[section ? `${section}.${key}` : key] ?? fallback }),
    onDidOpenTextDocument: events.opened.event,
    onDidGrantWorkspaceTrust: events.trusted.event,
    onDidChangeConfiguration: events.configured.event,
    createFileSystemWatcher: () => ({ onDidCreate: events.saved.event, onDidChange: events.saved.event, onDidDelete: events.saved.event, dispose() {} }),
};

export const window = {
    get activeTextEditor() {
        return state.active && { document: state.active };
    },
    onDidChangeActiveTextEditor: events.focused.event,
    createOutputChannel: (name: string) => ({ name, warn() {}, error() {}, dispose() {} }),
    showErrorMessage: async (message: string) => void state.messages.push(message),
};

export const commands = {
    registerCommand(name: string, run: () => unknown) {
        state.commands.set(name, run);
        return { dispose: () => state.commands.delete(name) };
    },
};

export const languages = {
    match(selector: Filter | Filter[], { languageId, uri }: Document): number {
        const fits = ({ language, pattern }: Filter): boolean => language === languageId && (!pattern || basename(pattern) === basename(uri.fsPath));
        return [selector].flat().filter(fits).length;
    },
    async setTextDocumentLanguage(document: Document, languageId: string): Promise<void> {
        document.languageId = languageId;
        void events.opened.fire(document);
    },
    setLanguageConfiguration(id: string, configuration: object) {
        state.configurations.set(id, configuration);
        return { dispose: () => state.configurations.delete(id) };
    },
};

export const debug = {
    registerDebugAdapterDescriptorFactory: (type: string, factory: never) => ({ dispose: state.adapters.set(type, factory).clear.bind(state.adapters) }),
    registerDebugConfigurationProvider: (type: string, provider: never) => ({ dispose: state.launchers.set(type, provider).clear.bind(state.launchers) }),
};

export class DebugAdapterExecutable {
    constructor(
        readonly command: string,
        readonly args: string[],
    ) {}
}

export class LanguageClient {
    constructor(
        readonly id: string,
        readonly name: string,
        readonly program: { command: string; args: string[] },
    ) {}
    async start(): Promise<void> {
        state.servers.add(this);
    }
    async dispose(): Promise<void> {
        state.servers.delete(this);
    }
}
