package diff_test

import (
	"fmt"
	"log"
	"strings"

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

// With a base, a removal on one side is told from an addition on the other.
func ExampleMerge() {
	parse := func(serial int, queues ...string) *statefile.State {
		var instances []string
		for _, name := range queues {
			instances = append(instances, fmt.Sprintf(`{"index_key": %q, "attributes": {"id": %[1]q}}`, name))
		}
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version": 4, "serial": %d, "lineage": "same", "resources": [
			{"mode": "managed", "type": "aws_sqs_queue", "name": "q", "provider": "provider.aws", "instances": [%s]}]}`,
			serial, strings.Join(instances, ", ")))
		if err != nil {
			log.Fatal(err)
		}
		return state
	}
	base, ours, theirs := parse(1, "mail", "orders"), parse(2, "orders"), parse(3, "mail", "orders", "refunds")

	result, err := diff.Merge(ours, theirs, diff.MergeOptions{Base: base})
	if err != nil {
		log.Fatal(err)
	}
	if result.State == nil {
		log.Fatalf("%d conflicts need MergeOptions.Choose", len(result.Conflicts))
	}
	fmt.Println("serial", result.State.Serial())
	for _, object := range result.State.Objects() {
		fmt.Println(object.Addr())
	}
	// Output:
	// serial 4
	// aws_sqs_queue.q["orders"]
	// aws_sqs_queue.q["refunds"]
}
