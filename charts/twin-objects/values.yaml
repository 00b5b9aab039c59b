# With true, the Deployment in the second namespace never becomes ready.
broken: false

# Only the Deployment in the second namespace reads this.
logLevel: info
