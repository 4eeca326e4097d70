package tfrun

import (
	"google.golang.org/protobuf/encoding/protowire"
)

// erroredField is the number of "errored" in the planfile.proto of both Terraform and OpenTofu.
const erroredField = 20

// erroredSaved is erroredJSON for a saved plan. It is false if the layout, which is not documented, is another.
func erroredSaved(plan []byte) bool {
	message := savedMessage(plan)
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return false
		} else if number == erroredField && kind == protowire.VarintType {
			return message[size-1] != 0
		}
		message = message[size:]
	}
	return false
}
