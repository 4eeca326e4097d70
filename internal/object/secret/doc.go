// Package secret decides which values are secrets, and hides them. Everything that is printed,
// recorded or written to a .tf file goes by its answer.
//
// Three things give a secret away:
//
//   - its position: a mark in the state, the provider's schema, or a name (position.go);
//   - its form in a text: a setting, a command, a URL or a token, perhaps encoded (search.go);
//   - that it repeats a secret which is known from elsewhere (values.go).
//
// Each takes time in proportion to the text that it is asked about.
package secret

// Mask stands in for a sensitive value.
const Mask = "(sensitive)"
