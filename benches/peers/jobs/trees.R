# The R peers of trees.py, timed as measure.py times the others. Prints one line of JSON.
words <- commandArgs(trailingOnly = TRUE)
package <- words[1]
folder <- words[2]
width <- as.integer(words[3])
task <- words[4]
trees <- as.integer(words[5])
threads <- as.integer(words[6])
folded <- words[7] == "True"
repeats <- as.integer(words[8])
budget <- as.numeric(words[9])
library(package, character.only = TRUE)

numbers <- function(name) {
  path <- file.path(folder, name)
  readBin(path, "double", file.size(path) / 8, endian = "little")
}
table_of <- function(name) {
  table <- as.data.frame(matrix(numbers(name), ncol = width, byrow = TRUE))
  table[is.na(table)] <- NA
  if (folded) {
    table$V11 <- factor(table$V11, levels = 0:3)
    table$V12 <- factor(table$V12, levels = 0:39)
  }
  table
}
train <- table_of("train_x")
test <- table_of("test_x")
labels <- factor(numbers("train_y"))

timed <- function(work) {
  times <- c()
  repeat {
    start <- Sys.time()
    output <- work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    if (length(times) == repeats || sum(times) > budget) return(list(output = output, seconds = min(times)))
  }
}

extra <- ""
if (package == "C50") {
  fit <- timed(function() C5.0(train, labels, trials = trees))
  predicted <- timed(function() predict(fit$output, test))
  if (trees == 1) extra <- sprintf(', "leaves": %d', as.integer(fit$output$size))
} else {
  tried <- if (task == "forest") floor(sqrt(width)) else width
  fit <- timed(function() {
    ranger(x = train, y = labels, num.trees = trees, mtry = tried, num.threads = threads,
           oob.error = FALSE, seed = 1, verbose = FALSE)
  })
  predicted <- timed(function() predict(fit$output, test, num.threads = threads, verbose = FALSE)$predictions)
}
accuracy <- mean(as.numeric(as.character(predicted$output)) == numbers("test_y"))
cat(sprintf('\n{"seconds": {"fit": %g, "predict": %g}, "quality": {"accuracy": %g%s}}\n',
            fit$seconds, predicted$seconds, accuracy, extra))
