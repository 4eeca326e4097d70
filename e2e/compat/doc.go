// Package compat fails when a change would break what a release promised: the lists in
// testdata, and the stored data in fixtures/compat. docs/compatibility.md says how to extend both.
package compat
