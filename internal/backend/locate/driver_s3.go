package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/s3"

func init() { drivers = append(drivers, s3.Driver) }
