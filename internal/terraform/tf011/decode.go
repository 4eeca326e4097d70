package tf011

import hcl1 "github.com/hashicorp/hcl"

// Decode reads the language of Terraform 0.11, or JSON, into a struct with hcl tags. The CLI's own configuration is still written in it.
func Decode(text []byte, into any) error { return hcl1.Unmarshal(text, into) }
