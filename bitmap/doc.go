// Package bitmap is a string of bits, with the answers of Redis's SETBIT,
// BITCOUNT, BITPOS, BITFIELD and BITOP.
//
// A [Bitmap] is one key. As in Redis, offset 0 is the most significant bit of
// the first byte, offsets run to [MaxOffset], a write pads the string with
// zeros up to the bits it touches, and a read past the end sees zeros.
//
// Unlike in Redis, padding is free. Each stretch of about a million bits is
// stored as plain words, as a list of its set bits or not at all, whichever
// suits the data, so one bit at offset 4,000,000,000 takes about 200 bytes.
// No answer depends on that choice. Updates allocate only when a stretch needs
// room for more set bits, or has filled or emptied enough to change its form.
//
// Every call is atomic, those over several bitmaps too, and the same bitmap may
// be passed more than once.
package bitmap
