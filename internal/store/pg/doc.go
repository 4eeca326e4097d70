// Package pg keeps states in PostgreSQL, under the advisory locks of Terraform's and OpenTofu's pg backend.
//
// The lock is held on one connection, and a write goes only through that, and only if the row is unchanged. While a
// state is created, both tools' creation keys are held. Reading creates nothing. The state is stored as text, so a
// NUL byte or invalid UTF-8 is refused. PostgreSQL stores no lock info, so the holder's session stands in for it.
package pg
