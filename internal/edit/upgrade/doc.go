// Package upgrade fits a legacy state to the root module that now manages it: first by the
// configuration, then by the providers' schemas, then by what plans still show.
//
// The corrections are:
//
//   - An object at the provider's schema version is typed by the schema, and loses the attributes that are gone.
//     One at an older version is stored as the provider migrates it, which takes a plan without refresh. It stays
//     at its version if the saved plan is encrypted or a moved block changes its type.
//   - A set that became a list, or a map that looks like one, is respelled so that it is not read as empty.
//   - A resource gets the provider configuration and the count index that its block has. Of a.b and a.b[0] with
//     equal attributes, the one that the plan would destroy goes.
//   - A name that starts with a digit is renamed if exactly one free block has it behind a prefix.
//   - A new default, the plan's spelling of an empty value, the value behind a stored digest, and an output's new
//     type are stored. A value from the configuration is not.
//
// A correction that the refresh overwrites is taken back. Tainted and deposed objects get none from a plan.
package upgrade
