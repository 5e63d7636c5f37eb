const MIB = 1024 * 1024;

export const MAX_NOTE_BYTES = MIB;
/** More than one note, since an export may have been rewritten as one array. */
export const MAX_IMPORT_LINE_BYTES = 16 * MIB;
export const MAX_JSON_DEPTH = 32;
export const MAX_SOURCE_BYTES = 8 * MIB;
export const MAX_QUESTION_LENGTH = 2000;
