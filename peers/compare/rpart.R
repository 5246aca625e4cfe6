# Arguments: a CSV file, a file of each row's fold, and the task. Prints each row's held-out
# prediction and its tree's leaves, for rpart pruned at its least cross-validated error.
library(rpart)
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[1], na.strings = "", stringsAsFactors = TRUE)
folds <- scan(arguments[2], quiet = TRUE)
classify <- arguments[3] == "classification"
names(rows)[ncol(rows)] <- "target"
if (classify) rows$target <- factor(rows$target)

answers <- matrix(0, nrow(rows), 2)
for (fold in unique(folds)) {
  held <- folds == fold
  set.seed(0)
  tree <- rpart(target ~ ., rows[!held, ], cp = 0)
  tree <- prune(tree, tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
  predicted <- predict(tree, rows[held, ], type = if (classify) "class" else "vector")
  answers[held, 1] <- as.numeric(if (classify) as.character(predicted) else predicted)
  answers[held, 2] <- sum(tree$frame$var == "<leaf>")
}
write.table(answers, row.names = FALSE, col.names = FALSE)
