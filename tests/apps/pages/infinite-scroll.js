import InfiniteScroll from "infinite-scroll";

new InfiniteScroll(".container", { path: ".pagination__next", append: ".post", hideNav: ".pagination" });
