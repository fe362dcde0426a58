// Package released tests that what users saved with a release still means what
// it meant then.
//
// Each NAME.golden in testdata was written by the released code, and
// NAME.want.golden is what that code read back from it, through the public API.
// Neither is ever written again. The journals are seeded histories that between
// them hold every opcode. Their records replay calls, so a change to a claim or
// lag rule could otherwise change an old file's meaning unseen.
package released
