/* What the writer and the reader of recordings agree on. */
#ifndef AW_REPLAY_FORMAT_H
#define AW_REPLAY_FORMAT_H

enum {
    AW_RECORDING_VERSION = 1,
    AW_LONGEST_RECORDING_LINE = 16 * 1024 * 1024,
    AW_LONGEST_RECORDING_HEADER = 130 * 1024 * 1024, /* It fits a request's body, escaped. */
    AW_DEEPEST_REQUEST = 512,
    AW_LONGEST_RECORDED_PIECE = 1024 * 1024, /* It fits a line even if every byte is escaped. */
};

#endif
