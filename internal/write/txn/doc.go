// Package txn is the only way that a state is written: lock, read, propose, back up, write, read back,
// record, unlock.
//
// A command proposes new bytes to a Side. The transaction parses them again, checks the serial and the lineage, and
// derives the preview from the two parsed states. So what is shown is what will be stored, and not what the command
// meant to do. Commit refuses a side that has no verdict, or one that forbids the write.
//
// A commit holds the lock throughout, and flushes each step to disk before the next:
//
//  1. Store the copies, then the marker, then the record as pending.
//  2. Replace each changed file atomically, unless someone has edited it meanwhile.
//  3. Write each state, unless its bytes changed since they were read, and read it back.
//     A state that receives objects is written before the one that gives them.
//  4. Record it as committed, then remove the marker.
//
// An interrupt before step 2 writes nothing. From step 2 on, the commit finishes first. A transaction whose process
// still runs is never settled by another.
package txn
