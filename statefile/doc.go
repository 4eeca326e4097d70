// Package statefile reads and edits Terraform and OpenTofu state, format versions 1 to 4.
//
// A State indexes the bytes it was given and never changes. An Editor makes new bytes from
// it, in the same format version and layout, and leaves all that no edit touched as it was.
//
// Parse walks the text once and keeps the spans of each object's JSON, so attributes are decoded only on demand.
// Reparse skips the objects whose bytes it knows. An edit costs the same in any size of state, and Bytes splices
// the edited entries between the untouched bytes in one copy. A state that stores one object twice can be read but
// not edited, since an edit would have to drop a copy.
package statefile
