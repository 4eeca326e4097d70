package engine

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

func TestTheDefaultFileIsKeptWhenAskedFor(t *testing.T) {
	for _, split := range []bool{true, false} {
		b := &batch{Options: Options{File: files.Default, splitFiles: split}, layout: tfrun.Layout{Dir: t.TempDir()}}
		if err := b.loadConfig(false); err != nil {
			t.Fatal(err)
		}
		for range oneFileHolds + 1 {
			b.objects = append(b.objects, &object{addr: rootAddr("cloud_queue", "q"), entry: entry.New("", 0, attr.Object{}), handBack: "no module"})
		}
		variables := b.arrange(b.objects)
		if file := b.fileOf(b.objects[0]); (file != files.Default) != split || (variables != "") != split {
			t.Errorf("split %t: blocks go to %q and variables to %q", split, file, variables)
		}
	}
}
