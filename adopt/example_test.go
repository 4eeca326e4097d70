package adopt_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This runs in an initialised root module with a local state, and needs Terraform or OpenTofu on PATH.
func ExamplePrepare() {
	data, err := os.ReadFile("terraform.tfstate")
	if err != nil {
		log.Fatal(err)
	}
	state, err := statefile.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	proposal, err := adopt.Prepare(context.Background(), state, adopt.Options{
		Requests: []adopt.Request{{Address: "terraform_data.marker", ID: "release-42"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, object := range proposal.Objects {
		if object.Err != nil {
			log.Fatalf("%s: %v", object.Address, object.Err)
		}
		fmt.Println(object.Address, "by", object.Method)
	}
	// Nothing is stored yet. Write the files, and hand proposal.State to `tfsurgeon push`.
	for _, file := range proposal.Files {
		fmt.Printf("%s: %s", file.Path, file.Content)
	}
}

// go test cannot skip an example that lacks Terraform, so this runs it.
func TestExamplePrepare(t *testing.T) {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "", "terraform.tfstate": string(statefile.New().Bytes())})
	p.Init()
	testenv.Setenv(t, p.Env)
	t.Chdir(p.Dir)
	printed, err := os.Create(filepath.Join(p.Dir, "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = printed

	ExamplePrepare()
	if got := p.Read("stdout"); got != "terraform_data.marker by import\nadopted.tf: resource \"terraform_data\" \"marker\" {}\n" {
		t.Errorf("got %q", got)
	}
}
