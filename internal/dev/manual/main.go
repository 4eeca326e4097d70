// Command manual writes the command reference and the man pages from the commands' own help.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
)

func main() {
	referencePath := flag.String("reference", "", "write the Markdown reference to `FILE`")
	manDir := flag.String("man", "", "write the man pages into `DIR`")
	version := flag.String("version", "dev", "the `VERSION` that man pages name")
	flag.Parse()
	log.SetFlags(0)
	if *referencePath == "" && *manDir == "" {
		log.Fatal("manual: give -reference, -man or both")
	}
	if err := write(*referencePath, *manDir, *version); err != nil {
		log.Fatal("manual: ", err)
	}
}

func write(referencePath, manDir, version string) error {
	root := cli.Tree()
	if referencePath != "" {
		if err := os.WriteFile(referencePath, []byte(reference(root)), 0o644); err != nil {
			return err
		}
	}
	if manDir == "" {
		return nil
	}
	if err := os.MkdirAll(manDir, 0o755); err != nil {
		return err
	}
	for _, cmd := range append(below(root), root) {
		if err := os.WriteFile(filepath.Join(manDir, dashed(cmd)+".1"), manPage(cmd, version), 0o644); err != nil {
			return err
		}
	}
	return nil
}
