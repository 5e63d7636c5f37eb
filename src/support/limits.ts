const MIB = 1024 * 1024;

export const MAX_NOTE_BYTES = MIB;
export const MAX_JSON_DEPTH = 32;
export const MAX_SOURCE_BYTES = 8 * MIB;
export const MAX_QUESTION_LENGTH = 2000;
