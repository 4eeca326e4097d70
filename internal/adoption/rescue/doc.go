// Package rescue works out what an interrupted apply left, proposes the state that records it, and says whether
// applying again is safe. Run has the steps.
//
// errored.tfstate is stored whole if its serial is higher and it lacks no stored object that may still exist. If it
// changes a secret, a base must also show that nobody has written since. Otherwise it is merged, and it then settles
// no doubt. In that merge, an object that only one side has is dropped if a refresh finds it gone and its provider
// finds some other object. One that lives only in the state counts as removed only with a base.
//
// A create that remains may exist already, unless:
//
//   - its type was listed in full where it would be made, and a fixed value rules out every unmanaged object;
//   - it refers to such a create, so it cannot have started;
//   - it replaces an object that must be destroyed first, and is still there; or
//   - it lives only in the state.
//
// A value rules an object out only if both have it, since a half-made object may lack some. It is not fixed if it
// is under ignore_changes, if the configuration uses plantimestamp, or if it draws on a variable that was not given
// or on a data source that reads otherwise than the state has it.
package rescue
