package statefile_test

import (
	"fmt"
	"log"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// An edit leaves every other byte alone, unknown fields included.
func Example() {
	state, err := statefile.Parse([]byte(`{"version": 4, "serial": 7, "future": 1.50, "resources": [
  {"mode": "managed", "type": "aws_instance", "name": "web", "provider": "provider.aws",
   "instances": [{"attributes": {"id": "i-1"}}]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	editor, err := state.Edit()
	if err != nil {
		log.Fatal(err)
	}
	web := state.Objects()[0]
	fmt.Println(web.Addr(), web.ID())

	if err := editor.SetAttribute(web.Ref(), statefile.Path{statefile.StringKey("id")}, []byte(`"i-2"`)); err != nil {
		log.Fatal(err)
	}
	editor.SetSerial(state.Serial() + 1)
	edited, err := editor.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(edited))
	// Output:
	// aws_instance.web i-1
	// {"version": 4, "serial": 8, "future": 1.50, "resources": [
	//   {"mode": "managed", "type": "aws_instance", "name": "web", "provider": "provider.aws",
	//    "instances": [{"attributes": {"id": "i-2"}}]}]}
}
