// Package generate holds a resource block as a tree of values that diagnostics
// and plans can correct, and renders it. No rule here knows a resource type.
//
// The corrections are:
//
//   - Of arguments that conflict, a real value wins over an empty one, an attribute over a block, and then the shorter name.
//   - A value that a validator refuses gets its missing partner, or is left out.
//   - A required argument that is refused, never returned, or returned only as a digest gets a marked placeholder
//     under ignore_changes. A placeholder never enters the state.
//   - A planned difference gets the object's value, or else the provider's default in the state, or else
//     ignore_changes on the narrowest path. A replacement is never accepted.
//
// A JSON document is written with jsonencode, unless the provider cares about its white space or order, it repeats
// a key, or Terraform would respell one of its numbers.
package generate
