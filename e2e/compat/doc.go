// Package compat fails when a change would break what a release promised: the lists in
// testdata, and the stored data in fixtures/compat.
//
// Each list has one fact a line:
//
//	api.txt         the types of the public packages
//	commands.txt    the command tree, hidden flags included
//	exit-codes.txt  runs of the real program
//	findings.txt    the codes that doctor has registered
//	json.txt        the Go types that each command can encode; * is every command, and any is the user's own data
//	stored.txt      the Go types of a journal record and of the migration history
//
// The flag -update adds what is new, and never removes a line. To break a name where users gain, put the upgrade
// step in CHANGELOG.md and delete its line by hand; keep no old form beside the new. Lines of stored.txt stay.
// The lists do not see a change of meaning, or environment variables.
//
// Each folder in fixtures/compat holds what one version wrote, and the real program must list, compare, undo, repair
// and run it. Never edit one. When a stored format changes, add one with -run StoreFixtures -store N.
package compat
