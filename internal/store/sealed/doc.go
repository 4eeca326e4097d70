// Package sealed gives any backend.Store the state that OpenTofu has encrypted in it. The driver holds the lock and moves
// the ciphertext, with its own conditional write. OpenTofu only encrypts and decrypts, and never reaches the backend.
//
// What must stay true:
//   - Nothing is stored that has not been decrypted again, and found to have the same serial, lineage, objects and outputs.
//   - A state in the clear never replaces ciphertext.
//   - Seal returns the very bytes that are stored, or that Write will store, so that the journal can settle a torn write.
//   - Stored bytes that are neither a state nor an envelope are read as they are, for the caller to diagnose.
//
// OpenTofu serialises what it encrypts and decrypts, so the layout of the text, and fields that it does not know, are not kept.
package sealed
