// Package guides tests the manual: it follows each guide with the real programs,
// and checks every page's commands and links.
package guides
