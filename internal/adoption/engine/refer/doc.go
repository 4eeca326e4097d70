// Package refer finds the values in one object that stand for another, so that
// they can be written as references. What is particular to a provider comes from package known.
//
// An ARN, a URL, a host name or an ID that the provider made up is a reference anywhere, also inside a longer
// string. A name that people chose is one only as a whole value, in an argument that is named after its type, and
// between objects of one provider configuration and region. A value that means little alone, such as a load
// balancer's zone_id, is one only in a nested block that already refers to its owner.
//
// These stay literal: a name that an object of another type shares, a name in a tag, an account number, a region,
// a private IP address, a value that fits two objects, an object's own ID, a reference that would close a cycle,
// and a value that the plan is about to change. Nothing refers across modules or to a data source.
package refer
