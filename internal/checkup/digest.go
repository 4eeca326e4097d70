package checkup

import "github.com/tfsurgeon/tfsurgeon/internal/doctor"

// StaleDigest is a fault of the store, not of the state, so the commands look for it themselves.
var StaleDigest = doctor.Register("stale-digest", "The digest in DynamoDB does not match the object in S3, so Terraform refuses to read it.")
