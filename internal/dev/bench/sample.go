//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// sampleShare is the most that adopting the sample account may take of the CPU time that a build with no proxy takes.
const sampleShare = 1.0 / 8

// benchSample adopts the account of fixtures/brownfield.py into an empty root module, without writing.
// It compares with the baseline build or, if that is "", with this one's proxy switched off.
func benchSample(baseline string) (err error) {
	w, err := newEmptyWorkbench()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	stop, err := w.startMoto()
	if err != nil {
		return err
	}
	defer stop()

	b := &verifiedBench{workbench: w, tool: "terraform", project: filepath.Join(w.dir, "project")}
	rows, err := w.command(w.dir, "python", filepath.Join(w.root, "fixtures", "brownfield.py")).Output()
	if err != nil {
		return fmt.Errorf("creating the objects: %w", err)
	}
	if err := errors.Join(os.Mkdir(b.project, 0o700), b.write("main.tf", adoptProvider), b.write("inventory.csv", string(rows))); err != nil {
		return err
	}
	if err := w.run(b.project, []string{b.tool, "init"}); err != nil {
		return err
	}

	fmt.Println("\n### Adopting the sample account\n\n| Run | CPU s | Wall s |\n|---|--:|--:|")
	type run struct{ name, program, proxy string }
	compared := run{"no proxy", "tfsurgeon", "off"}
	if baseline != "" {
		compared = run{"the baseline", baseline, "off"}
	}
	var cpu []float64
	for _, run := range []run{{"first", "tfsurgeon", "auto"}, {"warm", "tfsurgeon", "auto"}, compared} {
		m, err := b.time(1, run.proxy, []string{run.program, "adopt", "--from", "inventory.csv", "--dry-run", "--terraform", b.toolPath()})
		if err != nil {
			return err
		}
		cpu = append(cpu, m.cpu)
		fmt.Printf("| %s | %.1f | %.1f |\n", run.name, m.cpu, m.wall)
	}
	fmt.Print(targetsHeading)
	printTarget("warm ÷ "+compared.name+": CPU", "%.3f", cpu[1]/cpu[2], sampleShare)
	return nil
}
