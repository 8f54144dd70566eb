;; Lazy sequences, maps, multimethods and the compiler, for so many seconds.
(require '[clojure.string :as string] '[clojure.pprint :as pprint])

(defmulti weigh class)
(defmethod weigh String [text] (count text))
(defmethod weigh Number [number] (inc number))

(defn one-round [seed]
  (let [words (map #(Long/toString (* % seed 7919) 36) (range 2000))
        common (->> words (mapcat #(string/split % #"[aeiou]")) frequencies (sort-by val) (take-last 20))
        scale (eval `(fn [x#] (* x# ~seed)))]
    (with-out-str (pprint/pprint common))
    (transduce (comp (map weigh) (map scale)) + (concat words (range 2000)))))

(let [end (+ (System/nanoTime) (* (parse-long (first *command-line-args*)) 1000000000))]
  (loop [seed 1]
    (when (< (System/nanoTime) end)
      (one-round seed)
      (recur (inc seed)))))
