package observe

import "github.com/seatrial/seatrial/harness/internal/redact"

// Redactor is redact.Redactor.
type Redactor = redact.Redactor
