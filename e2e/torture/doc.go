// Package torture injects faults into the real binary. See docs/faults.md.
package torture
