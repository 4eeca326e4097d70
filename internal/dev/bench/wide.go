//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

func writeOneResource(path string, instances int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprint(out, `{"version":4,"terraform_version":"1.15.5","serial":1,"lineage":"00000000-0000-4000-8000-000000000001","outputs":{},"resources":[`+
		`{"mode":"managed","type":"terraform_data","name":"many","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[`)
	for i := range instances {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		fmt.Fprintf(out, "\n"+`{"index_key":%d,"schema_version":0,"attributes":{"arn":"arn:aws:x:us-east-1:%[1]d","id":"id-%[1]d","note":%q}}`, i, strings.Repeat("text ", 340))
	}
	fmt.Fprint(out, "]}]}\n")
	return errors.Join(out.Flush(), file.Close())
}
