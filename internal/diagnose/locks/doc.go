// Package locks says who holds a state's lock and whether they still live, and releases a lock that was left behind.
//
// A holder is alive if its lock would have ended with it, as a local file's or PostgreSQL's does. On Linux our own
// lock's Info has the process ID, its start time, and a hash of the boot and the process namespace, so it can be
// checked from that namespace until the next boot. Age and host names prove nothing.
package locks
