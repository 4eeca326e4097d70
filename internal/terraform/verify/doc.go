// Package verify judges a write by the difference between two states, and by what Terraform plans for each.
//
// The "candidate" is the state that would be written, and the "state before" is the one that it replaces.
// Check goes through these steps:
//
//  1. It plans the candidate. Each planned change becomes a Finding.
//  2. It gives each finding the Standing that the write's Purpose and Policy decide. The rest are Added.
//  3. It looks for what the plan cannot show: two records of one object, and edits that the refresh threw away.
//  4. If anything is still open, it plans the state before, and compares the two plans by object and by value.
//  5. It concludes. A finding or a Fault that counts against the write gives Failed. Otherwise a Doubt gives
//     Not verified, a change that was asked for gives Expected, and nothing at all gives Verified.
//
// No step may take missing evidence for a pass: what cannot be told is a Doubt.
package verify
