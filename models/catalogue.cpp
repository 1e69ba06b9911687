namespace cortimap {}
