// The functions of a wasm module: their names, and who can call them.

import {
  BinaryReader,
  BinaryReaderState as State,
  ExternalKind,
  type IExportEntry,
  type IFunctionNameEntry,
  type IImportEntry,
  type IOperatorInformation,
  NameType,
} from "wasmparser";

/** Each is counted among the functions that the module defines, so without its imports. */
export interface Functions {
  imported: number;
  names: string[];
  callees: Set<number>[];
  exports: Map<string, number>;
  /** Those that are called through a table. */
  tabled: Set<number>;
}

export function readFunctions(module: Uint8Array): Functions {
  const found: Functions = { imported: 0, names: [], callees: [], exports: new Map(), tabled: new Set() };
  const [reader, decoder] = [new BinaryReader(), new TextDecoder()];
  reader.setData(new Uint8Array(module).buffer, 0, module.length);
  while (reader.read()) {
    switch (reader.state) {
      case State.ERROR:
        throw reader.error;
      case State.IMPORT_SECTION_ENTRY:
        if ((reader.result as IImportEntry).kind === ExternalKind.Function) found.imported++;
        break;
      case State.EXPORT_SECTION_ENTRY: {
        const { field, kind, index } = reader.result as IExportEntry;
        if (kind === ExternalKind.Function) found.exports.set(decoder.decode(field), index - found.imported);
        break;
      }
      case State.BEGIN_FUNCTION_BODY:
        found.callees.push(new Set());
        break;
      case State.CODE_OPERATOR:
      case State.INIT_EXPRESSION_OPERATOR: {
        const { funcIndex = -1 } = reader.result as IOperatorInformation;
        const users = reader.state === State.CODE_OPERATOR ? found.callees.at(-1) : found.tabled;
        if (funcIndex >= found.imported) users?.add(funcIndex - found.imported);
        break;
      }
      case State.NAME_SECTION_ENTRY: {
        const { type, names } = reader.result as IFunctionNameEntry;
        if (type !== NameType.Function) break;
        for (const { index, name } of names) found.names[index - found.imported] = decoder.decode(name);
        break;
      }
      default:
    }
  }
  return found;
}
