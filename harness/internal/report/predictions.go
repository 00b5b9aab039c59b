package report

import (
	"io"

	"github.com/seatrial/seatrial/harness/result"
)

// Predictions writes what lint foresees, in short. It writes nothing if there is nothing.
func Predictions(w io.Writer, lint *result.Report) error {
	p := new(page)
	for _, c := range causes(lint) {
		p.wrap(0, c.heading(firstFew))
	}
	_, err := io.WriteString(w, p.String())
	return err
}
