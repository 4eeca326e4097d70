// Package cloudlist lists the objects that exist, and tells which of them no state manages.
//
// It calls each provider directly. A type is searched by the provider's list for it or, failing that, by a route:
// a data source, a parent's attributes, a setting that is simply read, or a call to AWS itself. What neither reaches
// may still be found by its ARN, among the tagged objects and in the values of others. Where a provider cannot be
// called, `terraform query` runs its lists, and there are no routes.
//
// A search that needs a parent, such as a zone's records, runs once for each parent. Where the parent's type cannot be
// searched, the parents in the state are used. A search that fails costs only its type and that type's children.
package cloudlist
