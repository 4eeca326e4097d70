// Package scriptrun runs migration scripts. Those between two backend migrations form a Group,
// which makes one candidate for each state and is written in one transaction.
//
// A run parses every file, locks the history and then the states, edits, plans, writes and records. Before it
// writes, it notes in the history what it is about to store, so that any machine can finish it. With no such note,
// as after an interrupted tfmigrate, a file counts as done only if its moves and imports are all in place and the
// plan is clean. A file that only swaps objects looks the same before and after, so it stops that guess.
//
// Imports are gathered, across files, until an action may depend on one. They then share their plans.
package scriptrun
