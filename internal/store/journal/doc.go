// Package journal records transactions, with exact copies of all that they changed.
//
// Every later release must open format 1:
//
//	journal/ID/record.json            a Record
//	journal/ID/state-0.before.tfstate the stored bytes, uncompressed
//	journal/ID/state-0.after.tfstate
//	journal/ID/file-0.before          absent for a file that was created
//	journal/ID/file-0.after           absent for a file that was deleted
//	journal/ID/old-secrets.json       where the backups hold the secrets that the write replaced
//	journal/moved/HASH.json           marks a state that a migration left; HASH is the SHA-256 of its location
//	pending/ID                        empty, and there while the transaction is unfinished
//	running/HASH                      the ID of a run across a set, until it ends; HASH is the SHA-256 of its request
//
// An ID is 12 hexadecimal digits. Folders are 0700 and files 0600. A record with a higher format version is
// refused, and a copy that fails its checksum is not restored. Pruning keeps the pending, superseded and
// unreadable transactions, and the marks of migrations.
package journal
