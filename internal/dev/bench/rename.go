//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const (
	renamedFiles = 500
	renameRuns   = 3
	// renamedState has the one object that every file refers to.
	renamedState = `{"version":4,"serial":1,"lineage":"bench","outputs":{},"resources":[{"mode":"managed","type":"terraform_data","name":"old",
"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"schema_version":0,"attributes":{"id":"a"}}]}]}`
)

// benchRename times `mv --write-config` up to its plan, with a reference in every file.
func benchRename() error {
	fmt.Println("\n### Renaming a block\n\n| Files | CPU s | Wall s |\n|---|--:|--:|")
	var walls []float64
	for _, files := range []int{renamedFiles, 10 * renamedFiles} {
		m, err := timeRename(files)
		if err != nil {
			return err
		}
		walls = append(walls, m.wall)
		fmt.Printf("| %d | %.2f | %.2f |\n", files, m.cpu, m.wall)
	}
	fmt.Print(targetsHeading)
	printTarget("500 files: wall s", "%.2f", walls[0], 1)
	printTarget("ten times the files: growth", "%.1f", walls[1]/walls[0], 12)
	return nil
}

func timeRename(files int) (_ measurement, err error) {
	w, err := newEmptyWorkbench()
	if err != nil {
		return measurement{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	contents := map[string]string{"terraform.tfstate": renamedState, "main.tf": `resource "terraform_data" "old" {}`}
	for i := 1; i < files; i++ {
		name := fmt.Sprintf("part%d.tf", i)
		for block := range 5 {
			contents[name] += fmt.Sprintf("resource \"terraform_data\" \"r%d_%d\" {\n  input = {\n    name  = \"r-%[1]d\"\n    owner = terraform_data.old.id\n  }\n}\n\n", i, block)
		}
	}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600); err != nil {
			return measurement{}, err
		}
	}
	var runs []measurement
	for range renameRuns {
		m, err := measureAlone(w.command(w.dir, "tfsurgeon", "mv", "terraform_data.old", "terraform_data.new", "--write-config", "--dry-run", "--verify=off",
			"--terraform", filepath.Join(w.root, ".tools", "bin", "terraform")))
		if err != nil {
			return m, err
		}
		runs = append(runs, m)
	}
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.wall, b.wall) })
	return runs[renameRuns/2], nil
}
