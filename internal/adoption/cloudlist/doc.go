// Package cloudlist lists the objects that exist, through `terraform query`, and
// tells which of them no state manages.
//
// A list that needs a parent, such as a zone's records, runs once for each parent, so there is a run of Terraform
// for each generation of parents. Where the parent's type cannot be listed, the parents in the state are used.
// A list that fails costs only its type and that type's children.
//
// For aws, a table knows what the cloud made and what is part of another object. For other providers, the only
// default that is recognised is an object that another names in a default_*_id or main_*_id attribute.
package cloudlist
