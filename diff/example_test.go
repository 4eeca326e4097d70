package diff_test

import (
	"fmt"
	"log"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func ExampleCompare() {
	before, err := statefile.Parse([]byte(`{"version": 4, "resources": [
		{"mode": "managed", "type": "aws_instance", "name": "old", "provider": "provider.aws",
		 "instances": [{"attributes": {"id": "i-1", "tags": {"env": "test"}}}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	after, err := statefile.Parse([]byte(`{"version": 4, "resources": [
		{"mode": "managed", "type": "aws_instance", "name": "web", "provider": "provider.aws",
		 "instances": [{"attributes": {"id": "i-1", "tags": {"env": "prod"}}}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range diff.Compare(before, after).Objects {
		fmt.Println(change.Ref(), change.Kind)
		for _, value := range change.Attributes {
			fmt.Printf("%s: %s -> %s\n", value.Path, value.Before, value.After)
		}
	}
	// Output:
	// aws_instance.web moved
	// tags.env: "test" -> "prod"
}
