// Package planmatch pairs a plan's creates with objects that already exist, and adopts the pairs
// that the evidence settles. Match is pure; only Run lists, probes and plans.
//
// Exactly one object must fit a create, and no other create may have as good a claim to it. From strongest to
// weakest, the evidence is the ID, a unique name, all known values with the block's own tags, all known values with
// a parent in this state, and all known values alone. The last needs a person. A value that the provider reports
// for no object of the type, such as a password, is not compared.
package planmatch
