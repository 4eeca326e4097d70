// Package guides tests the manual: it follows each worked example with the real programs,
// and checks every page's commands and links.
package guides
