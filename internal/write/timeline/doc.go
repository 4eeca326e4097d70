// Package timeline puts all that a state is known to have held in order, and says what each write changed.
// It draws on the store's own versions, the journal, the backups beside a local file, and the state itself.
//
// A front end needs two calls, and package restore for the way back:
//
//	log, err := timeline.Read(ctx, sess, target, timeline.All)
//	events, err := log.Object("aws_instance.web")
//	found, err := restore.Find(ctx, sess, target, restore.Request{From: event.RestoreFrom, Addresses: []string{event.RestoreAddress}})
//	err = found.Propose(ctx, w) // in a pipeline.Write on target
//
// Show Log.Gaps beside any events. A Log holds addresses and the names of attributes, and no values.
//
// Every copy is compared with the one before it, since a search by halves would miss an object that went and
// came back. A copy never changes, so each comparison is made once and kept in the timeline folder of tfsurgeon's
// home. That folder may be deleted at any time. Nothing of an encrypted state is kept there.
package timeline
