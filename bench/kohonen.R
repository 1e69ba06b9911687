# Trains R's kohonen online for rivals.py, and prints the seconds that it took.
numbers <- as.numeric(commandArgs(trailingOnly = TRUE))
side <- numbers[1]
rows_of <- function(file) {
  matrix(readBin(file, "double", file.size(file) / 8), ncol = numbers[2], byrow = TRUE)
}
data <- rows_of("data.bin")
start <- rows_of("start.bin")
grid <- kohonen::somgrid(side, side, "rectangular", neighbourhood.fct = "gaussian")
took <- system.time(
  map <- kohonen::som(data, grid = grid, rlen = numbers[3], alpha = c(numbers[4], 0),
                      radius = numbers[5:6], init = start, keep.data = FALSE)
)[["elapsed"]]
writeBin(as.vector(t(map$codes[[1]])), "weights.bin")
cat(took)
