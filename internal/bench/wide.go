//go:build unix

package main

import (
	"os"
	"path/filepath"
)

const many = "terraform_data.many"

// oneResource shows work that is quadratic in a resource's instances.
var oneResource = suite{
	title:    "One resource",
	generate: func(w *workbench, path string) error { return writeOneResource(path, w.instances) },
	cases: []benchCase{
		listCase, listFloor,
		{name: "mv, one key", command: surgery("mv", many+"[7]", many+"[999999]")},
		{name: "mv, the resource", command: surgery("mv", many, "terraform_data.renamed")},
		mvFloor,
		{name: "run", command: runScript, prepare: func(_ *workbench, dir string) error {
			return os.WriteFile(filepath.Join(dir, "moves.hcl"), migration(many+"[7] "+many+"[999999]\n"+many+" terraform_data.renamed\n"), 0o600)
		}},
		{name: "diff", command: diffOriginal, exitCode: 2, prepare: func(w *workbench, dir string) error {
			return w.run(dir, surgery("mv", many, "terraform_data.renamed"))
		}},
		doctorCase,
	},
	targets: []target{
		linear("list"), linear("mv, one key"), linear("mv, the resource"), linear("run"), linear("diff"), linear("doctor"),
	},
}
