// The theme takes its fonts from the internet.
hexo.extend.filter.register("after_render:html", (page) => page.replace(/<link rel="stylesheet" href="http.*?>/g, ""));
