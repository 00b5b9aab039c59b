package container

import "errors"

func mostOpenFiles() (uint64, error) { return 0, errors.ErrUnsupported }
