// Package engine adopts a batch of objects. Each step runs Terraform once for
// the whole batch, and a failure that belongs to one object costs only that one.
//
// Starting a provider is most of a run's cost, so every run needs a reason. An import that needs no correction
// takes the two version runs, the import's plan, and the plan and show of the result.
//
//	version, version -json       only the first names the tool, and terraform-exec needs the second
//	init                         the directory lacks a provider or a module
//	providers schema             once for each provider, and then cached
//	plan with import blocks      reads the objects and the made-up IDs; finds wrong IDs and types with no importer
//	plan with more made-up IDs   the first ones left an object in doubt
//	plan of data sources         a value is unread, or a Kubernetes object has a doubtful 0 or false
//	plan without ignore_changes  shows whether an update could send a placeholder
//	plan of the block            gives a skeleton the values of its arguments
//	plan of changed skeletons    shows that the object exists
//	validate                     finds the errors of generated blocks, which a plan finds one generation at a time
//	plan of made-up blocks       finds the provider's defaults, for more than ten generated blocks
//	plan and show of the result  the proof, after each round of corrections; the write's verification reuses it
//	plan and show of the state   shows that changes to other objects are not new
//
// An object that depends on one that failed needs another import plan. If a provider panics, the unread objects
// are read one at a time.
//
// `terraform import` stands in for an import block before Terraform 1.5, when saved plans are encrypted, and when
// the resource block is missing and either its provider is known only to a child module or the user's own import
// block gives it a key or a module. That costs a run for each object.
//
// An object is shown to exist if the provider finds it and not a made-up one, or reads values for it that the
// made-up one lacks, or imports values that its ID does not spell and fails on the made-up one. Objects that live
// only in the state need no such test.
//
// Two records are one object if they agree in resource identity, or else in ID and computed values, or else in the
// arguments that were shown to identify it. Two spellings of one ID are recognised by a result such as arn or uid.
package engine
