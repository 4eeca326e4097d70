// Package torture injects faults into the real binary, on a local file, s3 and pg.
//
// After each fault the state must be the old bytes, the new bytes or, if it is local, unparsable. The next command
// must name the unfinished transaction, and unlock and repair --yes must settle it. What a surviving command says
// about its write must be true.
//
// The faults are kill -9 at random and before each step, a full tmpfs, a file size limit, read-only files, a
// connection that is cut at each request, and Terraform writing at the same time. No test cuts the power, or delivers
// a request after the program has given up on it. TORTURE_KILLS sets the number of random kills, and
// TFSURGEON_PAUSE_AT_STEPS=1 makes the program wait for Enter at each step of a commit.
//
// Secrets are planted in states, variables and moto, and every command runs with no cached schema. None may appear
// in the output or in any file but those that exist to hold them, which must be 0600.
package torture
